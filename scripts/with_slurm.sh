#!/usr/bin/env bash
# Run a command beside a single-node SLURM without accounting. It needs root, and Debian's
# slurmctld, slurmd, slurm-client, munge and iproute2. The daemons get a network of their own.
set -euo pipefail

if [ -z "${IN_OWN_NETWORK:-}" ]; then
  IN_OWN_NETWORK=1 exec unshare --net bash "$0" "$@"
fi
ip link set lo up
ip address add 127.0.0.2/8 dev lo

folder=$(mktemp -d)
host=$(hostname -s)
chmod 755 "$folder"  # munged checks the way to its socket
mkdir "$folder/state" "$folder/spool"
trap 'cat "$folder"/*.pid | xargs --no-run-if-empty kill; sleep 1; rm -rf "$folder"' EXIT

export SLURM_CONF=$folder/slurm.conf
cat > "$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$folder/munge.sock
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
SlurmctldLogFile=$folder/slurmctld.log
SlurmdLogFile=$folder/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherParams=OverMemoryKill
JobAcctGatherFrequency=task=1
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=$host NodeAddr=127.0.0.1 CPUs=16 RealMemory=65536
PartitionName=cpu Nodes=ALL Default=YES MaxTime=INFINITE State=UP
END

mungekey --create --keyfile="$folder/munge.key"
munged --key-file="$folder/munge.key" --socket="$folder/munge.sock" --pid-file="$folder/munged.pid" \
  --log-file="$folder/munged.log" --seed-file="$folder/munged.seed"
slurmctld
slurmd
timeout 60 bash -c 'until sinfo --noheader | grep -q "idle "; do sleep 0.5; done'
"$@"
