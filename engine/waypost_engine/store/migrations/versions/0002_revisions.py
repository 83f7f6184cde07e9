"""Note who changed in one row for each version, instead of on each member's row."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "revisions",
        sa.Column("course", sa.Integer(), nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("gained", sa.LargeBinary(), nullable=False),
        sa.Column("lost", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("course", "version"),
    )
    op.add_column("courses", sa.Column("horizon", sa.BigInteger(), server_default="0", nullable=False))
    op.execute("UPDATE courses SET horizon = version")
    op.execute("DELETE FROM snapshots")
    op.drop_index("members_version", "members")
    op.drop_column("members", "version")
    op.drop_column("members", "replaced")
    op.create_index("members_course", "members", ["course"])
