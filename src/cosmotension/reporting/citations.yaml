# Data, under the keys of data/catalogue.py. Each entry has an `arxiv` number or a `doi`, and a
# `title` or a `journal` reference.
suzuki2012:
  authors: Suzuki et al. (2012)
  title: "The Hubble Space Telescope Cluster Supernova Survey. V. Improving the Dark-energy
    Constraints above z > 1 and Building an Early-type-hosted Supernova Sample"
  arxiv: "1105.3470"
  use: Union2.1
brout2022:
  authors: Brout et al. (2022)
  title: "The Pantheon+ Analysis: Cosmological Constraints"
  arxiv: "2202.04077"
  use: Pantheon+
riess2022:
  authors: Riess et al. (2022)
  title: A Comprehensive Measurement of the Local Value of the Hubble Constant with 1 km/s/Mpc
    Uncertainty from the Hubble Space Telescope and the SH0ES Team
  arxiv: "2112.04510"
  use: SH0ES
freedman2025:
  authors: Freedman et al. (2025)
  title: "Status Report on the Chicago-Carnegie Hubble Program (CCHP): Measurement of the Hubble
    Constant Using the Hubble and James Webb Space Telescopes"
  arxiv: "2408.06153"
  use: CCHP
h0dn2025:
  authors: H0DN Collaboration (2025)
  title: "The Local Distance Network: a community consensus report on the measurement of the
    Hubble constant at 1% precision"
  arxiv: "2510.23823"
  use: H0DN
moresco2020:
  authors: Moresco et al. (2020)
  title: Setting the Stage for Cosmic Chronometers. II. Impact of Stellar Population Synthesis
    Models Systematics and Full Covariance Matrix
  arxiv: "2003.07362"
  use: cosmic chronometers
rubin2023:
  authors: Rubin et al. (2023)
  title: "Union Through UNITY: Cosmology with 2,000 SNe Using a Unified Bayesian Framework"
  arxiv: "2311.12098"
  use: Union3
des2024:
  authors: DES Collaboration (2024)
  title: "The Dark Energy Survey: Cosmology Results With ~1500 New High-redshift Type Ia
    Supernovae Using The Full 5-year Dataset"
  arxiv: "2401.02929"
  use: DES Y5
popovic2025:
  authors: Popovic et al. (2025)
  title: "The Dark Energy Survey Supernova Program: A Reanalysis Of Cosmology Results And Evidence
    For Evolving Dark Energy With An Updated Type Ia Supernova Calibration"
  arxiv: "2511.07517"
  use: DES-Dovekie
desi2024:
  authors: DESI Collaboration (2024)
  title: "DESI 2024 VI: Cosmological Constraints from the Measurements of Baryon Acoustic
    Oscillations"
  arxiv: "2404.03002"
  use: DESI DR1
desi2025:
  authors: DESI Collaboration (2025)
  title: "DESI DR2 Results II: Measurements of Baryon Acoustic Oscillations and Cosmological
    Constraints"
  arxiv: "2503.14738"
  use: DESI DR2 and its compressed CMB
planck2018v:
  authors: Planck Collaboration (2020)
  title: Planck 2018 results. V. CMB power spectra and likelihoods
  arxiv: "1907.12875"
  use: Planck's spectra
planck2018viii:
  authors: Planck Collaboration (2020)
  title: Planck 2018 results. VIII. Gravitational lensing
  arxiv: "1807.06210"
  use: Planck's lensing
louis2025:
  authors: Louis et al. (2025)
  title: "The Atacama Cosmology Telescope: DR6 Power Spectra, Likelihoods and ΛCDM Parameters"
  arxiv: "2503.14452"
  use: ACT's spectra
camphuis2025:
  authors: Camphuis et al. (2025)
  title: "SPT-3G D1: CMB temperature and polarization power spectra and cosmology from 2019 and 2020
    observations of the SPT-3G Main field"
  arxiv: "2506.20707"
  use: SPT-3G's spectra
balkenhol2024:
  authors: Balkenhol et al. (2024)
  title: "candl: Cosmic Microwave Background Analysis with a Differentiable Likelihood"
  arxiv: "2401.13433"
  use: the files of ACT's and SPT-3G's spectra
qu2025:
  authors: Qu et al. (2025)
  title: Unified and consistent structure growth measurements from joint ACT, SPT and Planck CMB lensing
  arxiv: "2504.20038"
  use: the joint lensing
madhavacheril2024:
  authors: Madhavacheril et al. (2024)
  title: "The Atacama Cosmology Telescope: DR6 Gravitational Lensing Map and Cosmological Parameters"
  arxiv: "2304.05203"
  use: ACT's lensing map
qu2024:
  authors: Qu et al. (2024)
  title: "The Atacama Cosmology Telescope: A Measurement of the DR6 CMB Lensing Power Spectrum and
    Its Implications for Structure Growth"
  arxiv: "2304.05202"
  use: ACT's lensing spectrum
maccrann2024:
  authors: MacCrann et al. (2024)
  title: "The Atacama Cosmology Telescope: Mitigating the impact of extragalactic foregrounds for
    the DR6 CMB lensing analysis"
  arxiv: "2304.05196"
  use: ACT's lensing foregrounds
ge2024:
  authors: Ge et al. (2024)
  title: Cosmology From CMB Lensing and Delensed EE Power Spectra Using 2019-2020 SPT-3G Polarization Data
  arxiv: "2411.06000"
  use: SPT-3G's lensing
carron2022:
  authors: Carron, Mirmelstein & Lewis (2022)
  title: CMB lensing from Planck PR4 maps
  arxiv: "2206.07773"
  use: Planck PR4's lensing
prince2019:
  authors: Prince & Dunkley (2019)
  title: "Data compression in cosmology: a compressed likelihood for Planck data"
  arxiv: "1909.05869"
  use: Planck's compressed likelihood
schoeneberg2024:
  authors: Schöneberg (2024)
  title: The 2024 BBN baryon abundance update
  arxiv: "2401.15054"
  use: BBN
alam2021:
  authors: Alam et al. (2021)
  title: "Completed SDSS-IV extended Baryon Oscillation Spectroscopic Survey: Cosmological implications from two decades of spectroscopic surveys at the Apache Point Observatory"
  arxiv: "2007.08991"
  use: SDSS BAO and growth rates
wright2025:
  authors: Wright et al. (2025)
  title: "KiDS-Legacy: Cosmological constraints from cosmic shear with the complete Kilo-Degree Survey"
  arxiv: "2503.19441"
  use: KiDS-Legacy
stoelzner2025:
  authors: Stölzner et al. (2025)
  title: "KiDS-Legacy: Consistency of cosmic shear measurements and joint cosmological constraints with external probes"
  arxiv: "2503.19442"
  use: KiDS-Legacy's consistency
wright2024:
  authors: Wright et al. (2024)
  journal: A&A 686, A170
  arxiv: "2503.19439"
  use: KiDS's fifth data release
wright2025z:
  authors: Wright et al. (2025)
  journal: A&A 703, A144
  arxiv: "2503.19440"
  use: KiDS-Legacy's redshifts
reischke2025:
  authors: Reischke et al. (2025)
  journal: A&A 699, A124
  arxiv: "2410.06962"
  use: KiDS-Legacy's covariance
asgari2021:
  authors: Asgari et al. (2021)
  title: "KiDS-1000 cosmology: Cosmic shear constraints and comparison between two point statistics"
  arxiv: "2007.15633"
  use: KiDS-1000
amon2022:
  authors: Amon et al. (2022)
  title: "Dark Energy Survey Year 3 results: Cosmology from cosmic shear and robustness to data calibration"
  arxiv: "2105.13543"
  use: DES Y3 shear
secco2022:
  authors: Secco, Samuroff et al. (2022)
  title: "Dark Energy Survey Year 3 results: Cosmology from cosmic shear and robustness to modeling uncertainty"
  arxiv: "2105.13544"
  use: DES Y3 shear's model
des_kids2023:
  authors: DES and KiDS Collaborations (2023)
  title: "DES Y3 + KiDS-1000: Consistent cosmology combining cosmic shear surveys"
  arxiv: "2305.17173"
  use: The joint file and priors of DES Y3 and KiDS-1000
mead2021:
  authors: Mead et al. (2021)
  title: "HMcode-2020: Improved modelling of non-linear cosmological power spectra with baryonic feedback"
  arxiv: "2009.01858"
  use: The matter's non-linear power

# Methods
schosser2024:
  authors: Schosser et al. (2024)
  title: Bayesian distances for quantifying tensions in cosmological inference and the surprise
    statistic
  arxiv: "2402.19100"
  use: Data-space distance
raveri2021:
  authors: Raveri & Doux (2021)
  title: Non-Gaussian estimates of tensions in cosmological parameters
  arxiv: "2105.03324"
  use: Parameter shift
handley2019:
  authors: Handley & Lemos (2019)
  title: "Quantifying tensions in cosmological parameters: Interpreting the DES evidence ratio"
  arxiv: "1902.04029"
  use: Suspiciousness
seehars2014:
  authors: Seehars et al. (2014)
  title: Information Gains from Cosmic Microwave Background Experiments
  arxiv: "1402.3593"
  use: Surprise
lovick2024:
  authors: Lovick, Dhawan & Handley (2024)
  title: Non-Gaussian likelihoods for Type Ia Supernovae cosmology
  arxiv: "2312.02075"
  use: Scatter models
vehtari2017:
  authors: Vehtari, Gelman & Gabry (2017)
  title: Practical Bayesian model evaluation using leave-one-out cross-validation and WAIC
  arxiv: "1507.04544"
  use: Leave-out prediction
vehtari2024:
  authors: Vehtari et al. (2024)
  title: Pareto smoothed importance sampling
  arxiv: "1507.02646"
  use: Reweighting and k-hat
vehtari2021:
  authors: Vehtari et al. (2021)
  title: "Rank-normalization, folding, and localization: An improved R-hat for assessing
    convergence of MCMC"
  arxiv: "1903.08008"
  use: Convergence
cappe2008:
  authors: Cappé et al. (2008)
  title: Adaptive Importance Sampling in General Mixture Classes
  arxiv: "0710.4242"
  use: Evidence integrals

# Software
emcee:
  authors: Foreman-Mackey et al. (2013)
  title: "emcee: The MCMC Hammer"
  arxiv: "1202.3665"
  use: emcee
camb:
  authors: Lewis, Challinor & Lasenby (2000)
  title: Efficient computation of CMB anisotropies in closed FRW models
  arxiv: astro-ph/9911177
  use: CAMB
class:
  authors: Blas, Lesgourgues & Tram (2011)
  title: "The Cosmic Linear Anisotropy Solving System (CLASS) II: Approximation schemes"
  arxiv: "1104.2933"
  use: CLASS
getdist:
  authors: Lewis (2025)
  title: "GetDist: a Python package for analysing Monte Carlo samples"
  arxiv: "1910.13970"
  use: GetDist
arviz:
  authors: Kumar et al. (2019)
  title: "ArviZ: A unified library for exploratory analysis of Bayesian models in Python"
  doi: 10.21105/joss.01143
  use: ArviZ
snakemake:
  authors: Mölder et al. (2021)
  title: Sustainable data analysis with Snakemake
  doi: 10.12688/f1000research.29032.2
  use: Snakemake
montepython:
  authors: Brinckmann & Lesgourgues (2018)
  title: "MontePython 3: boosted MCMC sampler and other features"
  arxiv: "1804.07261"
  use: MontePython
audren2013:
  authors: Audren et al. (2013)
  title: "Conservative Constraints on Early Cosmology: an illustration of the Monte Python
    cosmological parameter inference code"
  arxiv: "1210.7183"
  use: MontePython's first release
