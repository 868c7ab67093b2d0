"""Optimality Theory and Harmonic Grammar, on machines and on finite tableaux.

    system = load_system("system.toml")     segments, GEN and constraints; see System
    system.tableau(word)                    the contenders, out of the infinite candidate set
    system.grammar(ranking)                 one exact transducer
    learn_from_surface(system, forms)       a ranking from outputs alone

    tableaux = read_tableaux("file.txt")    hand-made candidate lists
    rank(tableaux), typology(tableaux)      rankings or weights from winners; all languages

Each folder uses only those before it: tableaux, formats, candidates (the machine of GEN and the
constraints, and its best paths), compile, system and surface.

The public names are listed in __init__.pyi. Each is imported when first used.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
