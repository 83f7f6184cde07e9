# From the repository's root: docker build -f deploy/Dockerfile -t waypost .
FROM python:3.11-slim-bookworm AS build
# Add "neural" or "cluster" as needed: --build-arg EXTRAS=postgres,neural
ARG EXTRAS=postgres
WORKDIR /source
COPY . .
# hadolint ignore=DL3013
RUN python -m venv /opt/waypost && /opt/waypost/bin/pip install --no-cache-dir ".[${EXTRAS}]"

FROM python:3.11-slim-bookworm
# LightGBM needs OpenMP.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-log-init --home-dir /var/lib/waypost --shell /usr/sbin/nologin waypost \
    && install --directory --owner waypost --group waypost --mode 700 /var/lib/waypost
COPY --from=build /opt/waypost /opt/waypost
ENV PATH=/opt/waypost/bin:$PATH WAYPOST_HOME=/var/lib/waypost NUMBA_CACHE_DIR=/var/lib/waypost/compiled
USER 10001:10001
WORKDIR /var/lib/waypost
VOLUME /var/lib/waypost
EXPOSE 8000
HEALTHCHECK --start-period=2m \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/readyz'); assert c.getresponse().status == 200"]
ENTRYPOINT ["waypost"]
CMD ["serve", "--host", "0.0.0.0"]
