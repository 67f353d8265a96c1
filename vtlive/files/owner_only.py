"""Files and folders that no other account can read: keys, clients' records and recorded voices."""

import sys
from pathlib import Path


def make_private_file(path: Path) -> None:
    """Create the file if it is missing, with no moment at which others may open it."""
    if sys.platform == "win32":
        _admit_only_this_account(path)
    else:
        path.touch(0o600)
        path.chmod(0o600)


def make_private_folder(path: Path) -> None:
    """Create the folder and its parents if they are missing. What is made inside it is out of others' reach."""
    path.mkdir(0o700, parents=True, exist_ok=True)
    if sys.platform == "win32":
        _admit_only_this_account(path)
    else:
        path.chmod(0o700)


if sys.platform == "win32":
    from ctypes import Structure, WinDLL, WinError, byref, c_void_p, c_wchar_p, get_last_error, sizeof
    from ctypes.wintypes import BOOL, DWORD, HANDLE

    _security, _kernel = WinDLL("advapi32", use_last_error=True), WinDLL("kernel32", use_last_error=True)
    _kernel.CreateFileW.restype = HANDLE
    _THIS_PROCESS_TOKEN, _TOKEN_USER, _CREATE_NEW, _ACCESS_LIST = HANDLE(-4), 1, 1, 4

    class _SecurityAttributes(Structure):
        _fields_ = (("size", DWORD), ("descriptor", c_void_p), ("inherit_handle", BOOL))

    def _admit_only_this_account(path: Path) -> None:
        """Windows ignores modes, so replace the access list. A missing file is made with that list.

        It names the account, and not "the owner": what is made "as administrator" is owned by the administrators.
        """

        def check(succeeded: object) -> None:
            if not succeeded:
                error = WinError(get_last_error())
                error.filename = str(path)
                raise error

        user, account, descriptor = (c_void_p * 16)(), c_wchar_p(), c_void_p()
        try:
            check(_security.GetTokenInformation(_THIS_PROCESS_TOKEN, _TOKEN_USER, user, sizeof(user), byref(DWORD())))
            check(_security.ConvertSidToStringSidW(c_void_p(user[0]), byref(account)))
            inherited = "OICI" if path.is_dir() else ""
            text = f"D:P(A;{inherited};FA;;;{account.value})(A;{inherited};FA;;;SY)"  # nothing from the parent
            check(_security.ConvertStringSecurityDescriptorToSecurityDescriptorW(text, 1, byref(descriptor), None))
            if path.exists():
                check(_security.SetFileSecurityW(str(path), _ACCESS_LIST, descriptor))
            else:
                attributes = _SecurityAttributes(sizeof(_SecurityAttributes), descriptor, False)
                handle = _kernel.CreateFileW(str(path), 0, 0, byref(attributes), _CREATE_NEW, 0, None)
                check(handle != HANDLE(-1).value)
                _kernel.CloseHandle(HANDLE(handle))
        finally:
            _kernel.LocalFree(account)
            _kernel.LocalFree(descriptor)
