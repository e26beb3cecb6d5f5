title: Tension in parameter space

figures:
  posteriors: >-
    Each side's posterior on the parameters that they share, and the joint posterior where both
    sides have data. Curves are scaled to one height. Any contours hold 68% and 95%.

tables:
  cross_checks: The tension by each statistic. The first row of a pair is its headline.

citations:
  Software: [getdist]
