"""Captures and plans links that use LTO, which `linkmodel.link.lto` explains.

A link without LTO imports only `detect` and `capture`.
"""
