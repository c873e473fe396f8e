"""The benchmark rows, with the peers' version of each."""

import jax

from peers import arrays, loops, network
from peers.row import Row

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_cpu_enable_async_dispatch", False)


def rows() -> list[Row]:
    return [*arrays.rows(), *network.rows(), *loops.rows()]
