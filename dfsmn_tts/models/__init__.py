"""The networks: torch modules that know nothing of files or configuration."""

from dfsmn_tts.models.acoustic import AcousticModel
from dfsmn_tts.models.fsmn import DFSMN, DNN, FSMN
from dfsmn_tts.models.memory import MemoryBlock
from dfsmn_tts.models.network import Network
from dfsmn_tts.models.recurrent import BLSTM, LatencyControlledBLSTM, Recurrent
from dfsmn_tts.models.text.language_model import LanguageModel
from dfsmn_tts.models.text.letter_to_sound import LetterToSound
from dfsmn_tts.models.text.memory_network import AdditiveMemoryNetwork, EndToEndMemoryNetwork

__all__ = [
    "BLSTM",
    "DFSMN",
    "DNN",
    "FSMN",
    "AcousticModel",
    "AdditiveMemoryNetwork",
    "EndToEndMemoryNetwork",
    "LanguageModel",
    "LatencyControlledBLSTM",
    "LetterToSound",
    "MemoryBlock",
    "Network",
    "Recurrent",
]
