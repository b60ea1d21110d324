"""The Flows page: the user's flows, the samples, and the ways in which a flow arrives or leaves."""
