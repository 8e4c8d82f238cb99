"""Text encoders over skip-gram vectors: HTDN's LSTM, and the drug paper's CNN, BiLSTM and C-LSTM."""

from abc import abstractmethod
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from mmcore.content.folding import Reading
from mmcore.models.config import WordNetwork
from mmcore.models.text_encoders import TextEncoder, masked_mean
from mmcore.models.word_vectors import WordVectors


class SkipGramEncoder(TextEncoder):
    def __init__(self, vectors: WordVectors, width: int) -> None:
        super().__init__()
        self.vectors, self.width = vectors, width

    def forward(self, readings: Sequence[Reading], gates: Tensor | None = None) -> Tensor:
        lengths = [len(reading.words) for reading in readings]
        flat = self.vectors([word.text for reading in readings for word in reading.words])
        inputs = pad_sequence(list(flat.split(lengths)), batch_first=True)
        mask = pad_sequence([flat.new_ones(length) for length in lengths], batch_first=True)
        if gates is None:
            return self.summarise(inputs, mask)
        with torch.backends.cudnn.flags(enabled=False):  # cuDNN cannot run an LSTM backward in eval mode
            return self.summarise(inputs * gates[..., None], mask)

    @abstractmethod
    def summarise(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """From texts x words x width, padded with zeros, to a vector a text."""


def _lstm(inputs: int, outputs: int) -> nn.LSTM:
    lstm = nn.LSTM(inputs, outputs, batch_first=True)
    for weight in lstm.parameters():
        if weight.dim() > 1:
            nn.init.xavier_uniform_(weight)
    return lstm


def _windows(convolution: nn.Module, inputs: Tensor, size: int) -> Tensor:
    """One output for the window that starts at each word."""
    return convolution(nn.functional.pad(inputs.mT, (0, size - 1))).relu().mT


class Lstm(SkipGramEncoder):
    """HTDN's language network up to its dense layer: the mean of an LSTM's outputs."""

    def __init__(self, vectors: WordVectors, width: int) -> None:
        super().__init__(vectors, width)
        self.lstm = _lstm(vectors.width, width)

    def summarise(self, inputs: Tensor, mask: Tensor) -> Tensor:
        return masked_mean(self.lstm(inputs)[0], mask)


class BiLstm(SkipGramEncoder):
    def __init__(self, vectors: WordVectors, width: int) -> None:
        super().__init__(vectors, width // 2 * 2)
        self.onward, self.backward = (_lstm(vectors.width, width // 2) for _ in range(2))

    def summarise(self, inputs: Tensor, mask: Tensor) -> Tensor:
        # Each text is reversed within its own length, so that the padding still comes last.
        order = (mask.sum(1, keepdim=True) - mask.cumsum(1)).long()
        reversed_inputs = inputs.take_along_dim(order[..., None], 1)
        return masked_mean(torch.cat([self.onward(inputs)[0], self.backward(reversed_inputs)[0]], 2), mask)


class Cnn(SkipGramEncoder):
    """Kim (2014): windows of three, four and five words, and each filter's largest output."""

    _SIZES = (3, 4, 5)

    def __init__(self, vectors: WordVectors, width: int) -> None:
        filters = width // len(self._SIZES)
        super().__init__(vectors, filters * len(self._SIZES))
        self.convolutions = nn.ModuleList(nn.Conv1d(vectors.width, filters, size) for size in self._SIZES)

    def summarise(self, inputs: Tensor, mask: Tensor) -> Tensor:
        found = [_windows(c, inputs, size) for c, size in zip(self.convolutions, self._SIZES, strict=True)]
        return (torch.cat(found, 2) * mask[..., None]).amax(1)


class CLstm(SkipGramEncoder):
    """Zhou et al. (2015): an LSTM over windows of three words, and its last output."""

    _SIZE = 3

    def __init__(self, vectors: WordVectors, width: int) -> None:
        super().__init__(vectors, width // 2)
        self.convolution = nn.Conv1d(vectors.width, self.width, self._SIZE)
        self.lstm = _lstm(self.width, self.width)

    def summarise(self, inputs: Tensor, mask: Tensor) -> Tensor:
        states = self.lstm(_windows(self.convolution, inputs, self._SIZE))[0]
        return states.take_along_dim((mask.sum(1).long() - 1)[:, None, None], 1)[:, 0].float()


WORD_NETWORKS: dict[WordNetwork, type[Lstm | BiLstm | Cnn | CLstm]] = {
    "lstm": Lstm,
    "bilstm": BiLstm,
    "cnn": Cnn,
    "c-lstm": CLstm,
}
