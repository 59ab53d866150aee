"""Build a dataset on a local Dask cluster: python local_cluster.py RECIPE OUT"""

import sys

import mesostruct as ms
from distributed import LocalCluster

if __name__ == "__main__":
    options = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        host="127.0.0.1", threads_per_worker=1, dashboard_address=None, scheduler_kwargs=options
    ) as cluster:
        print(
            ms.datasets.build(*sys.argv[1:], scheduler=cluster.scheduler_address).head().collect()
        )
