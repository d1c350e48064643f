"""A Dask scheduler or, given its address, a worker, on loopback alone. Prints its address once it runs."""

import asyncio
import os
import sys

from distributed import Scheduler, Worker

HOST = "127.0.0.1"


def stay_on_loopback(event, arguments):
    if event in ("socket.connect", "socket.bind") and arguments[1][0] != HOST:
        print(f"Refused {event} to {arguments[1]}", file=sys.stderr, flush=True)
        os._exit(1)


async def main(scheduler=None):
    place = {"host": HOST, "port": 0, "dashboard": False, "dashboard_address": f"{HOST}:0"}
    if scheduler:
        node = Worker(scheduler, nthreads=1, memory_limit=0, local_directory=".", **place)
    else:
        node = Scheduler(**place)
    async with node:
        print(node.address, flush=True)
        await node.finished()


if __name__ == "__main__":
    sys.addaudithook(stay_on_loopback)
    asyncio.run(main(*sys.argv[1:]))
