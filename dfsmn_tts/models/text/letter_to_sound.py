"""Letters to phones, for training with CTC."""

from torch import Tensor, nn

from dfsmn_tts.models.fsmn import DFSMN


class LetterToSound(nn.Module):
    """A DFSMN over the letters. CTC needs more steps than phones, so each letter emits several.

    That costs less than repeating the letters, because the network runs once for each.
    """

    def __init__(
        self, letters: int, labels: int, hidden: int = 384, blocks: int = 8, steps: int = 2
    ) -> None:
        super().__init__()
        self.labels = labels
        self.embedding = nn.Embedding(letters, 32)
        self.network = DFSMN(
            32,
            steps * labels,
            hidden,
            blocks=blocks,
            lookback_order=3,
            lookahead_order=3,
            layer_norm=True,
            dropout=0.25,
        )

    def forward(self, letters: Tensor) -> Tensor:
        """[words, letters] → log probabilities [words, letters × steps, labels]."""
        logits = self.network(self.embedding(letters))
        return logits.reshape(letters.shape[0], -1, self.labels).float().log_softmax(dim=-1)
