"""Growing trees: binning, histograms, the split search, and the grower that calls them."""
