#!/bin/bash
# sbatch slurm.sbatch RECIPE OUT    Submit it again to resume.
#SBATCH --ntasks=8
#SBATCH --cpus-per-task=16
#SBATCH --time=04:00:00
set -euo pipefail

# Dask has no authentication by default, so use this on a cluster's private network only.
address="tcp://$(hostname):8786"
export RAYON_NUM_THREADS="$SLURM_CPUS_PER_TASK"
dask scheduler --host "$(hostname)" --port 8786 --no-dashboard &
srun dask worker "$address" --nthreads 1 --no-dashboard &
sleep 10
mesostruct dataset "$1" "$2" --scheduler "$address"
