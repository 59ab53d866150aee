"""The networks behind `Autoencoder`, and their training."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeAlias

import jax
import jax.numpy as jnp
import numpy as np
import optax

Layers: TypeAlias = list[tuple[jax.Array, jax.Array]]
Weights: TypeAlias = dict[str, Layers]

# Steps in one compiled call, between which Ctrl-C is heard.
_STRETCH = 100


@dataclass(frozen=True)
class Design:
    """An autoencoder without its weights. `widths` run from the input to the bottleneck."""

    kind: str
    widths: tuple[int, ...]
    activation: str
    bottleneck: str
    beta: float

    def initial(self, key: jax.Array) -> Weights:
        """Random weights. The encoder gives a mean and a log-variance."""
        shapes = {
            "encoder": (*self.widths[:-1], 2 * self.widths[-1]),
            "decoder": self.widths[::-1],
            "critic": (*self.widths[:-1], 1),
        }
        keys = iter(jax.random.split(key, 3 * len(self.widths)))
        draw = jax.nn.initializers.glorot_normal()
        return {
            name: [(draw(next(keys), shape), jnp.zeros(shape[1])) for shape in pairwise(widths)]
            for name, widths in shapes.items()
        }

    def _run(self, layers: Layers, values: jax.Array) -> jax.Array:
        for matrix, bias in layers[:-1]:
            values = getattr(jax.nn, self.activation)(values @ matrix + bias)
        return values @ layers[-1][0] + layers[-1][1]

    def encode(
        self, weights: Weights, rows: jax.Array, noise: Any = 0.0
    ) -> tuple[jax.Array, jax.Array]:
        """The codes, and their mean Kullback-Leibler divergence from a standard normal."""
        mean, log_variance = jnp.split(self._run(weights["encoder"], rows), 2, axis=1)
        log_variance = jnp.clip(log_variance, -20, 5)
        code = mean + noise * jnp.exp(log_variance / 2)
        divergence = (mean**2 + jnp.expm1(log_variance) - log_variance).sum(1).mean() / 2
        return (
            code if self.bottleneck == "linear" else getattr(jax.nn, self.bottleneck)(code)
        ), divergence

    def decode(self, weights: Weights, code: jax.Array) -> jax.Array:
        """The rows that codes stand for."""
        return self._run(weights["decoder"], code)

    def loss(self, weights: Weights, rows: jax.Array, key: jax.Array) -> jax.Array:
        """One number whose gradient trains the autoencoder and, against it, the critic."""
        variational = self.kind != "autoencoder"
        noise = variational * jax.random.normal(key, (len(rows), self.widths[-1]))
        code, divergence = self.encode(weights, rows, noise)
        copies = self.decode(weights, code)
        loss = ((copies - rows) ** 2).sum(1).mean() / 2 + variational * self.beta * divergence
        if self.kind == "avae":
            critic, frozen = weights["critic"], jax.lax.stop_gradient
            fooling = jax.nn.softplus(-self._run(frozen(critic), copies))
            judging = jax.nn.softplus(-self._run(critic, rows)) + jax.nn.softplus(
                self._run(critic, frozen(copies))
            )
            loss += (self.beta * fooling + judging).mean()
        return loss


def train(
    design: Design, values: Any, steps: int, batch_size: int, rate: float, seed: int
) -> Weights:
    """Weights after `steps` of Adam, rounded up to a hundred, as NumPy arrays."""
    first, key = jax.random.split(jax.random.key(seed))
    optimizer = optax.chain(
        optax.clip_by_global_norm(10), optax.adam(optax.cosine_decay_schedule(rate, steps))
    )

    @jax.jit
    def stretch(state: Any, rows: jax.Array, keys: jax.Array) -> Any:
        def step(state: Any, key: jax.Array) -> tuple[Any, None]:
            choose, noise = jax.random.split(key)
            batch = rows[jax.random.randint(choose, (batch_size,), 0, len(rows))]
            updates, moments = optimizer.update(
                jax.grad(design.loss)(state[0], batch, noise), state[1]
            )
            return (optax.apply_updates(state[0], updates), moments), None

        return jax.lax.scan(step, state, keys)[0]

    weights, rows = design.initial(first), jnp.asarray(values)
    state = weights, optimizer.init(weights)
    for done in range(0, steps, _STRETCH):
        keys = jax.random.split(jax.random.fold_in(key, done), _STRETCH)
        state = jax.block_until_ready(stretch(state, rows, keys))  # type: ignore[no-untyped-call]
    return dict(jax.tree.map(np.asarray, state[0]))
