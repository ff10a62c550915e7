FROM python:3.12-slim

COPY requirements.lock /tmp/
RUN pip install --no-cache-dir --requirement /tmp/requirements.lock
COPY . /tmp/source
RUN pip install --no-cache-dir --no-deps /tmp/source \
    && rm -r /tmp/source \
    && useradd --uid 10001 --create-home weblogmine \
    && install --directory --owner weblogmine --mode 700 /data

USER 10001
ENV WEBLOGMINE_DATA_DIR=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
CMD ["weblogmine", "serve", "--host", "0.0.0.0"]
