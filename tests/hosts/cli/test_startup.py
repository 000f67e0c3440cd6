import subprocess
import sys

SCRIPT = """
import sys
from xlreg.hosts.cli.commands import run
run(["fit", "sample:textile", "consume ~ income"])
print("numpy.f2py.crackfortran" in sys.modules, "scipy.special" in sys.modules)
import numpy.testing
print(numpy.ma.array([1, 2], mask=[0, 1]).sum(), numpy.testing.assert_equal(1, 1))
"""


def test_unused_parts_of_numpy_are_not_loaded_but_still_work():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, check=True)
    assert done.stdout.splitlines()[-2:] == [b"False True", b"1 None"]
