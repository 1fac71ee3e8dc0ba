"""Hydra configuration groups, installed as `dfsmn_tts.conf`."""
