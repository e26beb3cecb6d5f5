# `snakemake --cores 2` runs every study below, and `snakemake --cores 2 desi_bbn` just one.
# Then open results/index.html. Paths start from this folder.
seed: 1
mirror: null  # a folder searched, by checksum, before any download

# Built in: union21, union21_sys, pantheon_plus, pantheon_sh0es, union3, des_y5, des_dovekie,
# desi_dr1, desi_dr2, planck_tt, planck, cmb_compressed, bbn, sh0es. Join them with +.
# datasets:
#   pantheon_far: {base: pantheon_plus, select: "z > 0.05"}
#   my_supernovae:
#     observable: distance_modulus  # or bao, hubble_rate, parameters, or "my_file.py:predict"
#     table: my_supernovae.csv      # z, value, error
#     covariance: my_supernovae.cov # optional; replaces error

# Built in: lcdm, wcdm, w0wa, ocdm.
# models:
#   w0wa_narrow: {base: w0wa, priors: {w0: [-1.5, -0.4], wa: [-2, 1]}}

# These need no download.
studies:
  # Do two data sets agree, and which points carry the disagreement?
  desi_vs_cmb: {kind: tension, a: desi_dr2, b: cmb_compressed, model: lcdm}
  sh0es_vs_desi: {kind: tension, a: sh0es, b: desi_dr2+bbn, model: lcdm}

  # Which model do the data prefer?
  desi_cmb_dark_energy: {kind: evidence, data: desi_dr2+cmb_compressed, models: [lcdm, w0wa]}

  # Which model better predicts each tracer that is withheld?
  desi_cmb_tracers:
    kind: loo
    data: desi_dr2+cmb_compressed
    leave_out: desi_dr2
    by: tracer
    models: [lcdm, w0wa]
    presets: {All LRG bins: [LRG1, LRG2, LRG3+ELG1]}

  # One posterior, and the data's residuals.
  desi_bbn: {kind: fit, data: desi_dr2+bbn, model: lcdm}
