"""The networks: torch modules that know nothing of files or configuration."""

from dfsmn_tts.models.acoustic import AcousticModel
from dfsmn_tts.models.fsmn import DFSMN
from dfsmn_tts.models.memory import MemoryBlock
from dfsmn_tts.models.network import Network
from dfsmn_tts.models.recurrent import BLSTM

__all__ = ["BLSTM", "DFSMN", "AcousticModel", "MemoryBlock", "Network"]
