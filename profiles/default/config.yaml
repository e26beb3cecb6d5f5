# Snakemake reads this by itself.
rerun-incomplete: true  # redo the jobs that a killed run had in flight
scheduler: greedy  # the default starts a solver for every job
