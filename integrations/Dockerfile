# From the project's root: docker build -f integrations/Dockerfile -t dfsmn-tts .
FROM python:3.14-slim
WORKDIR /src
COPY setup.cfg pyproject.toml README.md LICENSE ./
COPY conf conf
COPY dfsmn_tts dfsmn_tts
RUN pip install --no-cache-dir ".[serve]"
USER nobody
EXPOSE 8000 10200
ENTRYPOINT ["dfsmn-tts", "serve", "--host", "0.0.0.0"]
CMD ["--wyoming"]
