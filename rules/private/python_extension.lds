/* What a Python extension module exports. The patterns let a misnamed module link, so that the error can give its real name. */
{
  global: PyInit_*; PyModExport_*;
  local: *;
};
