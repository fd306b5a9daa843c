"""The field's usual pipeline, the baseline of every speed figure: `python -m benchmarks.textbook OUT VIDEO...`.

Written plainly and fairly: the network is loaded once, and the libraries use all the cores that they like.
Its weights are untrained, which changes no timing.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_EVERY = 15
_BUDGET = 0.15


def textbook_kts(features: NDArray[Any]) -> list[int]:
    """The full table, for up to n - 1 change points."""
    count = len(features)
    gram = features.astype(np.float64) @ features.T
    diagonal = np.concatenate([[0], np.cumsum(np.diag(gram))])
    sums = np.pad(gram.cumsum(axis=0).cumsum(axis=1), (1, 0))
    scatter = np.full((count + 1, count + 1), np.inf)  # [end, start]
    for end in range(1, count + 1):
        block = sums[end, end] - 2 * sums[end, :end] + np.diag(sums)[:end]
        scatter[end, :end] = diagonal[end] - diagonal[:end] - block / np.arange(end, 0, -1)
    table = np.full((count, count + 1), np.inf)
    previous = np.zeros((count, count + 1), np.int32)
    table[0] = scatter[:, 0]
    for changes in range(1, count):
        for end in range(changes + 1, count + 1):
            totals = table[changes - 1, changes:end] + scatter[end, changes:end]
            best = totals.argmin()
            table[changes, end], previous[changes, end] = totals[best], changes + best
    numbers = np.arange(1, count)
    penalties = np.concatenate([[0], numbers / 2 * (np.log(count / numbers) + 1)])
    points = [count]
    for changes in range(int(np.argmin(table[:, count] + penalties)), 0, -1):
        points.append(int(previous[changes, points[-1]]))
    return points[:0:-1]


def _knapsack(values: list[float], weights: list[int], capacity: int) -> list[int]:
    table = np.zeros((len(values) + 1, capacity + 1))
    for item, (value, weight) in enumerate(zip(values, weights, strict=True)):
        table[item + 1] = table[item]
        if weight <= capacity:
            table[item + 1, weight:] = np.maximum(
                table[item, weight:], table[item, : capacity + 1 - weight] + value
            )
    chosen = []
    for item in reversed(range(len(values))):
        if table[item + 1, capacity] != table[item, capacity]:
            chosen.append(item)
            capacity -= weights[item]
    return chosen


def _network() -> Callable[[NDArray[Any]], NDArray[Any]]:
    import torch
    from PIL import Image
    from torchvision import models, transforms

    network = models.googlenet(weights=None, aux_logits=False, init_weights=False)
    network.fc = torch.nn.Identity()
    # Batch statistics keep an untrained network from giving every picture the same vector, and so one shot.
    for layer in network.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1.0
    prepare = transforms.Compose(
        [
            transforms.Resize(256),
            transforms.CenterCrop(224),
            transforms.ToTensor(),
            transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
        ]
    )

    def vector(rgb: NDArray[Any]) -> NDArray[Any]:
        with torch.no_grad():
            output = network(prepare(Image.fromarray(rgb))[None])[0].numpy()
        network.eval()
        return np.asarray(output / (np.linalg.norm(output) + 1e-10))

    return vector


def _summarize(video: Path, target: Path, vector: Callable[[NDArray[Any]], NDArray[Any]]) -> None:
    import cv2

    capture, vectors, count = cv2.VideoCapture(str(video)), [], 0
    while (read := capture.read())[0]:
        if count % _EVERY == 0:
            vectors.append(vector(cv2.cvtColor(read[1], cv2.COLOR_BGR2RGB)))
        count += 1
    features = np.array(vectors)

    starts = [0, *textbook_kts(features)]
    scores = np.linalg.norm(features - features.mean(axis=0), axis=1)  # stands in for a trained model
    edges = [start * _EVERY for start in starts] + [count]
    values = [float(shot.mean()) for shot in np.split(scores, starts[1:])]
    keep = np.zeros(count, bool)
    for shot in _knapsack(values, np.diff(edges).tolist(), int(count * _BUDGET)):
        keep[edges[shot] : edges[shot + 1]] = True

    capture = cv2.VideoCapture(str(video))
    size = int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
    writer = cv2.VideoWriter(
        str(target), cv2.VideoWriter.fourcc(*"mp4v"), capture.get(cv2.CAP_PROP_FPS), size
    )
    for wanted in keep:
        frame = capture.read()[1]
        if wanted:
            writer.write(frame)
    writer.release()


def main(out: Path, videos: list[Path]) -> None:
    out.mkdir(parents=True, exist_ok=True)
    vector = _network()
    for video in videos:
        _summarize(video, out / f"{video.stem}.mp4", vector)


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
