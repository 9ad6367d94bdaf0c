FROM python:3.12-slim

ENV PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1
WORKDIR /src
COPY constraints.txt .
RUN pip install -c constraints.txt --index-url https://download.pytorch.org/whl/cpu torch
COPY . .
RUN pip install -c constraints.txt '.[ocr]' \
    && useradd --create-home deskhand \
    && install -d -o deskhand /data /models
VOLUME /data

USER deskhand
WORKDIR /data
ENV DESKHAND_DATA=/data DESKHAND_MODELS=/models/prepared HF_HOME=/models/downloads
EXPOSE 8000
# The first start downloads and prepares the models.
HEALTHCHECK --interval=10s --timeout=5s --start-period=20m \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
CMD ["deskhand", "serve", "--host", "0.0.0.0"]
