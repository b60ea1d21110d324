"""Installs Proofboard if need be, and opens it. Any arguments go to the `proofboard` command."""

import sys

from environment import hand_over, prepare, program

if __name__ == "__main__":
    prepare(for_tests=False)
    hand_over(program("proofboard"), *sys.argv[1:])
