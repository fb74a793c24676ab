"""Operators that sum input x weight products and add a bias."""
