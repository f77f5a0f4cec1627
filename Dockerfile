FROM python:3.14-slim AS build
RUN python -m venv /opt/labelr
COPY . /source
RUN /opt/labelr/bin/pip install --no-cache-dir -c /source/constraints.txt "/source[s3]"

FROM python:3.14-slim
RUN useradd --create-home --uid 1000 labelr && install -d -o labelr -g labelr -m 700 /data
COPY --from=build /opt/labelr /opt/labelr
ENV PATH=/opt/labelr/bin:$PATH \
    LABELR_DATA_DIR=/data \
    NUMBA_CACHE_DIR=/home/labelr/numba \
    PYTHONUNBUFFERED=1
USER 1000
WORKDIR /home/labelr
# Compiles the replay reader and the map's kernels now, and not at each container's start.
RUN python -m labelr.server.kernels
VOLUME /data
EXPOSE 8000
CMD ["labelr", "serve", "--host", "0.0.0.0"]
