"""The `tension` study: do two data sets agree, and which points carry the disagreement?"""
