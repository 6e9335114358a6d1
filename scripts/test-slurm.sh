#!/bin/bash
# Starts a one-node Slurm, submits a grid to it, and checks that the scores are a plain run's.
#
#     scripts/test-slurm.sh path/to/smile                    built-in methods
#     scripts/test-slurm.sh path/to/venv/bin/smile python    a plugin too
#
# The first submission is cut short, and the second must finish the grid from its checkpoints. The
# cut is an scancel, which signals a task as its time limit does. The shortest real limit
# would make the test a minute and a half longer.
#
# Both are submitted under a site's SBATCH_* defaults, which would refuse the jobs, and with no
# environment exported to them.
#
# It needs root, Debian's slurmctld, slurmd, slurm-client, munge and iproute2, and pandas. The
# daemons run in a network namespace of their own, from a temporary folder.
set -euo pipefail

smile=$(realpath "${1:?give the path of the smile binary}")
plugin=${2:+$(realpath "$(dirname "$0")/../examples/own_method.py")}
if [ -z "${SMILE_SLURM_NAMESPACE:-}" ]; then
    SMILE_SLURM_NAMESPACE=1 exec unshare --net "$BASH" "$0" "$@"
fi
ip link set lo up
# Without a second address, slurmctld cannot resolve its own.
ip address add 127.0.0.2/8 dev lo

root=$(mktemp -d)
chmod 755 "$root"
daemons=()
export SLURM_CONF=$root/slurm.conf SMILE_OFFLINE=1 SMILE_CACHE_DIR=$root/cache PATH=$PATH:/usr/sbin
export SMILE_STATE_DIR=$root/state

clean_up() {
    local status=$?
    if [ "$status" != 0 ]; then
        find "$root" -name '*.log' -exec tail -v -n 15 {} + >&2
        if [ "${#daemons[@]}" = 3 ]; then timeout 10 scancel --me || true; fi
    fi
    kill "${daemons[@]}" 2>/dev/null || true
    wait
    rm -rf "$root"
}
trap clean_up EXIT

# wait_for WHAT COMMAND...: runs the command until it succeeds, for two minutes at most.
wait_for() {
    local deadline=$((SECONDS + 120))
    until "${@:2}" 2>/dev/null; do
        [ "$SECONDS" -lt "$deadline" ] || { echo "gave up waiting for $1" >&2; exit 1; }
        sleep 0.1
    done
}
node_is_idle() { [ "$(sinfo --noheader --format=%T)" = idle ]; }
queue_is_empty() { local jobs && jobs=$(squeue --noheader) && [ -z "$jobs" ]; }
logs_say() { grep -q "$1" "$out"/slurm/shard-*.log; }
has_checkpoint() { compgen -G "$out/checkpoints/*.state" >/dev/null; }

start_slurm() {
    local host
    host=$(uname -n | cut -d. -f1)
    mkdir "$root/state" "$root/spool"
    cat >"$SLURM_CONF" <<EOF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$root/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$root/state
SlurmdSpoolDir=$root/spool
SlurmctldPidFile=$root/slurmctld.pid
SlurmdPidFile=$root/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=127.0.0.1 CPUs=3 RealMemory=4000
PartitionName=test Nodes=ALL Default=YES State=UP
PartitionName=closed Nodes=ALL State=INACTIVE
EOF
    mungekey --create --keyfile="$root/munge.key"
    munged --foreground --key-file="$root/munge.key" --socket="$root/munge.socket" \
        --pid-file="$root/munged.pid" --seed-file="$root/munged.seed" 2>"$root/munged.log" &
    daemons+=($!)
    wait_for munged test -S "$root/munge.socket"
    for daemon in slurmctld slurmd; do
        "$daemon" -D >"$root/$daemon.log" 2>&1 &
        daemons+=($!)
    done
    wait_for "the node" node_is_idle
}

write_grid() {
    mkdir "$SMILE_CACHE_DIR"
    "$smile" generate "sea(rows=5000)" -o "$SMILE_CACHE_DIR/cached.csv"
    local long='smile_ga(population=8)'
    [ -z "$plugin" ] || long='smile_ga(pool=[centroid, nb], layers=1, population=2, max_iter=0)'
    cat >"$grid" <<EOF
seeds = [1, 2]
plugins = [${plugin:+"'$plugin'"}]
checkpoint_every = "0.5s"
datasets = [{ source = "rbf(rows=100000)" }, { source = "cached", delay = 10 }]
methods = [{ spec = "nb" }, { spec = "hat" }, { spec = "$long" }]
EOF
}

submit() {
    SBATCH_PARTITION=closed SBATCH_TIMELIMIT=1 SBATCH_MEM_PER_CPU=9G SBATCH_JOB_NAME=site \
        SBATCH_ARRAY_INX=0-5 SBATCH_OUTPUT=/dev/null SBATCH_EXPORT=NONE \
        "$smile" slurm "$grid" --out "$out" --shards 3 --partition test --mem 1G --cpus 1 \
        --time 10 --sbatch="--comment it's #1, of two" --sbatch=--array=0-2%3 --submit
}

# has_options NAME: checks what Slurm has made of the options of the jobs with that name.
has_options() {
    local found
    found=$(squeue --noheader --name="$1" --format='%P|%l|%m|%k' | sort -u)
    [ "$found" = "test|10:00|1G|it's #1, of two" ] || { echo "$1 has $found" >&2; exit 1; }
}

project="$root/it's a \$grid, 100%j"
grid=$project/grid.toml out=$project/out
mkdir "$project"
start_slurm
write_grid
submit
has_options smile
has_options smile-report
[ "$(squeue --noheader --array --name=smile-report --format=%K)" = N/A ]
wait_for "a checkpoint" has_checkpoint
scancel --name=smile
wait_for "the first submission" queue_is_empty
logs_say "checkpoint saved"
logs_say "on 1 thread"

submit
wait_for "the second submission" queue_is_empty
logs_say "going on from its checkpoint"
test -s "$out/report.html"

"$smile" run "$grid" --out "$project/plain" >"$root/plain.log" 2>&1
python3 - "$out" "$project/plain" <<'EOF'
import sys

import pandas as pd

for table in ["runs", "curves", "ga"]:
    slurm, plain = (pd.read_parquet(f"{folder}/{table}.parquet") for folder in sys.argv[1:])
    scores = [name for name in plain.columns if not name.endswith("_seconds")]
    pd.testing.assert_frame_equal(slurm[scores], plain[scores], check_exact=True)
    print(f"{table}: {len(plain)} rows, the same on Slurm as in a plain run")
EOF
