"""LLVM's share of a compile. Numba would optimise each function three times and make machine code
of it, and then do all that again for each of its callers. Only a kernel is ever run.
"""

from collections.abc import Iterator
from typing import Any

from llvmlite import binding, ir
from numba.core.codegen import JITCodeLibrary, RuntimeLinker

_ENVIRONMENT = "_ZN08NumbaEnv"


def undefined_symbols(library: Any) -> Iterator[str]:
    """The symbols that machine code expects to find in the process."""
    module = library._get_module_for_linking()
    for each in (*module.functions, *module.global_variables):
        if each.is_declaration and not each.name.startswith("llvm."):
            yield each.name


class PieceLibrary(JITCodeLibrary):  # type: ignore[misc]
    """A function that kernels call. It is simplified once, and kept to be linked into them."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        names = [each.name for each in self._final_module.global_variables]
        # Functions that call each other in a circle do so by their addresses.
        if any(name.startswith(RuntimeLinker.PREFIX) for name in names):
            super()._finalize_final_module()
            return
        # Numba stores a function's environment in a variable, which must have an address.
        variables, engine = self.create_ir_module(self.name), self._codegen._engine
        for name in names:
            if name.startswith(_ENVIRONMENT) and not engine.is_symbol_defined(name):
                made = ir.GlobalVariable(variables, ir.PointerType(), name)
                made.linkage, made.initializer = "common", made.value_type(None)
        self._codegen._add_module(binding.parse_assembly(str(variables)))
        self._finalized = True


class KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    """A pass with all that it calls, which is optimised as a whole."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        functions = list(self._final_module.functions)
        for function in functions:
            if function.linkage == binding.Linkage.linkonce_odr:
                function.linkage = "internal"
        # Numba's extra round removes the counting of references from inlined code.
        if any(function.name == "NRT_decref" for function in functions):
            super()._optimize_final_module()
        else:
            passes, builder = self._codegen._module_pass_manager()
            passes.run(self._final_module, builder)
