# The peers of `make race-peers`.
channels: [conda-forge]
dependencies:
  - gensim=4.4
  - pandas=3.0
  - python=3.13
  - r-irlba=2.3.7
  - r-rcppml=0.3.7
  - r-rspectra=0.16
  - scikit-learn=1.9
  - scipy=1.18
