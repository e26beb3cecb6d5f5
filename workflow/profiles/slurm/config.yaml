# snakemake --profile workflow/profiles/slurm
executor: slurm
jobs: 50
cores: 8  # the most for one job, which only the training of an emulator asks for
resources:
  group_slots: 2  # short tasks that run at a time in one cluster job, and so its CPUs
set-resource-scopes:
  group_slots: local
local-cores: 2  # downloads and the front page stay on the login node
retries: 1  # with twice the memory and time
latency-wait: 60
slurm-status-command: squeue  # sacct works only where the cluster keeps accounts
# Checks may be 180 s apart, and squeue forgets a finished job after the cluster's MinJobAge. The
# plugin turns to sacct if that is under three times this wait, so keep it above 60.
slurm-init-seconds-before-status-checks: 65

# How many independent short tasks share a cluster job.
group-components:
  data: 20
  fits: 8
  studies: 3

# If your cluster has no defaults for these:
# default-resources:
#   slurm_partition: normal
#   slurm_account: my_account
