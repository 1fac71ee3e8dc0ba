"""Stage 4: trains on WORLD's parameters, and then through the vocoder. Both halves resume."""

import logging

from dfsmn_tts.training import distributed
from dfsmn_tts.training.data.examples import Examples
from dfsmn_tts.training.data.storage import fingerprint
from dfsmn_tts.training.experiment import Experiment
from dfsmn_tts.training.stages.stage import Stage
from dfsmn_tts.training.starting_point import possible_starts

log = logging.getLogger(__name__)

_MAX_THREADS = 8  # the matrices are too small for more


def train_model(experiment: Experiment) -> None:
    import torch
    from lightning.pytorch.loggers import TensorBoardLogger

    from dfsmn_tts.training import checkpoints, trained
    from dfsmn_tts.training.acoustic.fit import fit_acoustics
    from dfsmn_tts.training.vocoder.fit import fit_through_vocoder

    config, examples = experiment.config, Examples(experiment)
    # Named by its settings, so that a changed run neither resumes nor replaces another.
    settings = fingerprint(STAGE.version, *_acoustic_inputs(experiment), distributed.size())
    run, folder = f"{config.model.name}-{settings}", experiment.out / "checkpoints"
    folder.mkdir(exist_ok=True)
    cores = max(1, experiment.jobs // distributed.size_on_this_node())
    torch.set_num_threads(min(cores, _MAX_THREADS))
    networks = trained.initial_networks(config, examples)
    logger = TensorBoardLogger(experiment.out / "tensorboard", "", run, default_hp_metric=False)
    progress, device = fit_acoustics(
        config, examples, networks.acoustic, folder / f"{run}.ckpt", logger, cores
    )
    if networks.envelopes:
        checkpoint = folder / f"{run}-vocoder-{fingerprint(config.vocoder)}.ckpt"
        progress["vocoder_s"] = fit_through_vocoder(
            experiment, examples, networks, checkpoint, device, logger.experiment, cores
        )
        logger.experiment.close()
    if not distributed.rank():
        checkpoints.write_tensors(experiment.model_file, {**progress, **networks.weights()})


def _acoustic_inputs(experiment: Experiment) -> list[object]:
    config = experiment.config
    settings = [config.model, config.lookahead_ms, config.train, config.vocoder.is_used]
    return [*settings, experiment.examples_file, *possible_starts(config)]


STAGE: Stage = Stage(
    "train",
    version=3,
    run=train_model,
    reads=lambda experiment: [*_acoustic_inputs(experiment), experiment.config.vocoder],
    writes=lambda experiment: [experiment.model_file],
)
