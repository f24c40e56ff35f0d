from .msa import msa as msa
from .trees.build import tree as tree
from .trees.result import Tree as Tree
