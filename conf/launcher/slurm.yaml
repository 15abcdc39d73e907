# One task of a job array for each run. results_dir and cache_dir must be shared with the nodes.
cluster: slurm  # local tries the same path with processes on this machine
max_array_size: 1000  # SLURM's MaxArraySize is 1001 unless the site has changed it

# The rest goes to submitit's AutoExecutor.update_parameters.
name: splh-bench
timeout_min: 60
mem_gb: 4
cpus_per_task: 1
slurm_partition: null
slurm_account: null
slurm_qos: null
slurm_constraint: null
slurm_array_parallelism: 256
slurm_setup: null
slurm_additional_parameters: null
