#!/usr/bin/env bash
# on_slurm.sh COMMAND...: run COMMAND beside a one-node SLURM cluster. Needs root.
# The cluster has its own namespaces: loopback is its only network, the system's /etc/slurm stays
# as it is, and no process outlives this script. Its record of jobs goes to ./slurm_jobs.txt.
set -euo pipefail
if [[ $$ != 1 ]]; then
    exec unshare --net --mount --uts --pid --fork --kill-child --mount-proc bash "$0" "$@"
fi

ip link set lo up
ip address add 127.0.0.2/8 dev lo  # with 127.0.0.1 alone, SLURM resolves no name
hostname localhost
mount -t tmpfs tmpfs /etc/slurm
state=/etc/slurm/state
mkdir -p $state/spool

cat >/etc/slurm/slurm.conf <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$state/munge.socket
SlurmUser=root
StateSaveLocation=$state
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
JobCompType=jobcomp/filetxt
JobCompLoc=$PWD/slurm_jobs.txt
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=localhost Default=YES State=UP
CONF

mungekey --create --keyfile $state/munge.key
munged --force --key-file $state/munge.key --socket $state/munge.socket \
    --pid-file $state/munge.pid --log-file $state/munge.log --seed-file $state/munge.seed
slurmctld -D >slurmctld.log 2>&1 &
slurmd -D >slurmd.log 2>&1 &

for _ in {1..30}; do
    if [[ $(timeout 2 sinfo --noheader --format %T 2>/dev/null) == idle ]]; then
        "$@"
        exit
    fi
    sleep 0.5
done
tail slurmctld.log slurmd.log >&2
exit 1
