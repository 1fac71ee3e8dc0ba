"""Stage 5: exports the networks, checks them against torch, and packs the voice."""

import logging
from typing import TYPE_CHECKING

import msgspec

from dfsmn_tts import __version__
from dfsmn_tts.errors import TrainingError
from dfsmn_tts.files import write_bytes
from dfsmn_tts.runtime.manifest import (
    Manifest,
    PulseNoiseSettings,
    TrainingRecord,
    WorldVocoderSettings,
)
from dfsmn_tts.runtime.voice_file import VoiceFile
from dfsmn_tts.training.config import Config
from dfsmn_tts.training.data.examples import Examples
from dfsmn_tts.training.data.storage import fingerprint
from dfsmn_tts.training.experiment import Experiment
from dfsmn_tts.training.stages.stage import Stage
from dfsmn_tts.training.starting_point import possible_starts

if TYPE_CHECKING:
    from dfsmn_tts.training.trained import Networks

log = logging.getLogger(__name__)

_CALIBRATION_MINUTES, _CHECKED_SENTENCES = 3, 4


def export_voice(experiment: Experiment) -> None:
    from dfsmn_tts.training import trained

    examples = Examples(experiment)
    networks, _ = trained.load(experiment, examples)
    trained.blend_with_start(networks, experiment.config, examples)
    _replace_voice(experiment, voice_of(networks, experiment.config, examples).to_bytes())


def voice_of(networks: Networks, config: Config, examples: Examples) -> VoiceFile:
    from dfsmn_tts.training.acoustic.export import check_acoustics, export_acoustics
    from dfsmn_tts.training.acoustic.variation import Variation
    from dfsmn_tts.training.vocoder.export import export_envelopes

    (model, envelopes), int8 = networks, config.export.int8
    calibration = [examples[n] for n in examples.sample("train", _CALIBRATION_MINUTES)]
    checked = [examples[n] for n in examples.numbers("valid")[:_CHECKED_SENTENCES]]
    graphs, decoder = export_acoustics(model, calibration, int8)
    check_acoustics(model, graphs, decoder, checked, int8)
    variation = Variation(model, examples)
    vocoder: PulseNoiseSettings | WorldVocoderSettings
    if envelopes:
        graphs["envelopes"], vocoder = export_envelopes(model, envelopes, calibration, int8)
    else:
        vocoder = variation.world_vocoder(calibration, config.export.post_filter)
    manifest = Manifest(
        text=examples.text,
        positions=examples.positions,
        frames=examples.spec,
        decoder=decoder,
        speaker=variation.speaker(config.export.widen_durations),
        vocoder=vocoder,
        training=TrainingRecord(
            release=__version__,
            model=msgspec.to_builtins(config.model),
            lookahead_ms=config.lookahead_ms,
            weights=model.acoustic_size(),
            int8=int8,
            minutes=round(examples.minutes(examples.numbers("train")), 1),
            adapted=bool(possible_starts(config)),
        ),
    )
    try:  # as it will be when it is read
        msgspec.json.decode(msgspec.json.encode(manifest), type=Manifest)
    except msgspec.ValidationError as error:
        raise TrainingError(f"the voice would be past its format's limits: {error}") from None
    return VoiceFile(manifest, graphs)


def _replace_voice(experiment: Experiment, contents: bytes) -> None:
    path = experiment.voice_file
    if path.exists() and (earlier := path.read_bytes()) != contents:
        kept = experiment.out / "earlier" / f"voice-{fingerprint(path)}.dfsmn"
        kept.parent.mkdir(exist_ok=True)
        write_bytes(kept, earlier)
        log.info("the earlier voice is kept as %s", kept)
    write_bytes(path, contents)
    log.info("%s: %.2f MB", path, len(contents) / 1e6)


STAGE = Stage(
    "export",
    version=3,
    run=export_voice,
    reads=lambda e: [e.config.export, e.examples_file, e.model_file],
    writes=lambda experiment: [experiment.voice_file],
)
