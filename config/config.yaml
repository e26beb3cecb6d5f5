# README.md, beside this file, lists every key.
seed: 1
mirror: null  # a folder searched, by checksum, before any download

datasets:
  pantheon_no_velocities: {base: pantheon_plus, columns: {z: zCMB}}

targets:
  # These need no download.
  quickstart: [desi_vs_cmb, sh0es_vs_desi, desi_cmb_dark_energy, desi_cmb_tracers, desi_bbn]

studies:
  desi_vs_cmb: {kind: tension, a: desi_dr2, b: cmb_compressed, model: lcdm}
  sh0es_vs_desi: {kind: tension, a: sh0es, b: desi_dr2+bbn, model: lcdm}
  desi_cmb_dark_energy: {kind: evidence, data: desi_dr2+cmb_compressed, models: [lcdm, w0wa]}
  desi_cmb_tracers:
    kind: loo
    data: desi_dr2+cmb_compressed
    leave_out: desi_dr2
    by: tracer
    models: [lcdm, w0wa]
    presets: {All LRG bins: [LRG1, LRG2, LRG3+ELG1]}
  desi_bbn: {kind: fit, data: desi_dr2+bbn, model: lcdm}

  # Schosser et al., arXiv:2402.19100, which used CLASS
  paper:
    {kind: tension, a: union21, b: planck_tt, model: lcdm, hypothetical: pinned, solver: class}
  paper_systematics:
    {kind: tension, a: union21_binned, b: planck_tt, model: lcdm, hypothetical: pinned, solver: class}

  hubble_tension: {kind: tension, a: pantheon_sh0es, b: planck, model: lcdm}
  desi_vs_planck: {kind: tension, a: desi_dr2, b: planck, model: lcdm}
  desi_vs_spa: {kind: tension, a: cmb_spa, b: desi_dr2, model: lcdm}
  act_vs_spt: {kind: tension, a: act, b: spt, model: lcdm}
  desi_vs_pantheon: {kind: tension, a: desi_dr2, b: pantheon_plus, model: lcdm}
  desi_vs_union3: {kind: tension, a: desi_dr2, b: union3, model: lcdm}
  desi_vs_dovekie: {kind: tension, a: desi_dr2, b: des_dovekie, model: lcdm}
  tension_matrix:
    kind: tension
    pairs_of: [desi_dr2, cmb_compressed, pantheon_plus, union3, des_dovekie]
    model: lcdm
  hubble_contest:
    kind: tension
    a: desi_dr2+planck+pantheon_plus
    b: sh0es_m
    models: [lcdm, w0wa, neff, electron_mass]

  kids_vs_planck: {kind: tension, a: kids_legacy, b: planck, model: lcdm}
  des_kids_vs_planck: {kind: tension, a: des_y3+kids_1000, b: planck, model: lcdm}
  kids_bins: {kind: loo, data: kids_legacy, by: bin, models: [lcdm]}
  growth_vs_planck: {kind: tension, a: sdss_rsd, b: planck, model: lcdm}

  scatter_grid:
    kind: evidence
    data: pantheon_sh0es
    models: [lcdm, wcdm, w0wa]
    scatter: [gaussian, scaled, student_t]
  dark_energy_pantheon:
    {kind: evidence, data: desi_dr2+planck+pantheon_plus, models: [lcdm, wcdm, w0wa]}
  dark_energy_union3: {kind: evidence, data: desi_dr2+planck+union3, models: [lcdm, wcdm, w0wa]}
  dark_energy_dovekie:
    {kind: evidence, data: desi_dr2+planck+des_dovekie, models: [lcdm, wcdm, w0wa]}
  dark_energy_spa: {kind: evidence, data: desi_dr2+cmb_spa+des_dovekie, models: [lcdm, w0wa]}
  neutrino_mass:
    {kind: fit, data: desi_dr2+cmb_spa, model: mnu, parameters: [m_nu_sum, Omega_m, H0, tau]}
  systematics_and_priors:
    kind: evidence
    data: desi_dr2+pantheon_plus
    models: [lcdm, w0wa]
    axes:
      velocities: {corrected: {}, uncorrected: {data: pantheon_no_velocities}}
      prior: {wide: {}, narrow: {priors: {w0: [-1.5, -0.4], wa: [-2, 1]}}}

  tracers:
    kind: loo
    data:
      - desi_dr2+planck+pantheon_plus
      - desi_dr2+planck+union3
      - desi_dr2+planck+des_dovekie
    leave_out: desi_dr2
    by: tracer
    models: [lcdm, w0wa]
    presets: {All LRG bins: [LRG1, LRG2, LRG3+ELG1]}
