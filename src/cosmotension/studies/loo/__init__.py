"""The `loo` study: which measurement does one model predict better than another?"""
