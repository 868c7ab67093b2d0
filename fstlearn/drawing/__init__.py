"""Machines, trees and rankings as pictures."""
