"""The networks: torch modules that know nothing of files or configuration."""

from dfsmn_tts.models.acoustic import AcousticModel
from dfsmn_tts.models.fsmn import DFSMN, DNN, FSMN
from dfsmn_tts.models.memory import MemoryBlock
from dfsmn_tts.models.network import Network
from dfsmn_tts.models.recurrent import BLSTM, LatencyControlledBLSTM, Recurrent

__all__ = [
    "BLSTM",
    "DFSMN",
    "DNN",
    "FSMN",
    "AcousticModel",
    "LatencyControlledBLSTM",
    "MemoryBlock",
    "Network",
    "Recurrent",
]
