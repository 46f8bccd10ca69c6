"""The benchmark behind bench/run.

suites/ declares experiments and the tables made of them.  An experiment's contenders
(contenders.py, peers.py) run in turn in a Lab (lab.py) on data from data.py.  Their raw timings
go to a file (results.py), from which report.py and chart.py draw.
"""
