"""waypost demo"""

import tempfile

from waypost.commands.serve import Port, listen


def demo(port: Port = 8000) -> None:
    """Serve a simulated course, with a student's and a teacher's page. Nothing is kept."""
    print("Simulating a class and training on it. The first run also compiles, which takes a minute.", flush=True)
    from waypost.demo import site, student, teacher
    from waypost_api.app import create_app
    from waypost_engine.service import Engine
    from waypost_engine.store import Store
    from waypost_engine.warmup import warm_up

    with tempfile.TemporaryDirectory(prefix="waypost-demo-") as home, Store.open(f"sqlite:///{home}/demo.db") as store:
        engine = Engine(store)
        simulated = site.set_up(engine)
        classroom = teacher.Classroom(simulated.course, site.TENANT, simulated.names, simulated=True)
        app = create_app(engine, [*student.routes, *teacher.teacher_routes(classroom)], demo=simulated)
        warm_up()
        address = f"http://127.0.0.1:{port}"
        print(f"Be a student:   {address}/\nBe the teacher: {address}/teacher\nCtrl+C stops the demo.", flush=True)
        listen(app, "127.0.0.1", port)
