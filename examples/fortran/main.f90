! Calls a kernel of the installed library. Bazel does not build this file: see README.md.
program main
  use, intrinsic :: iso_c_binding, only: c_double, c_int
  implicit none

  interface
    integer(c_int) function second_difference(n, u, result) bind(c, name="stencil_second_difference")
      import :: c_double, c_int
      integer(c_int), value :: n
      real(c_double), intent(in) :: u(n)
      real(c_double), intent(out) :: result(n - 2)
    end function
  end interface

  integer(c_int), parameter :: n = 1000
  real(c_double) :: u(n), result(n - 2)
  integer :: i, on_device

  ! The second difference of i**3 is 6*i.
  u = [(real(i, c_double)**3, i = 1, n)]
  on_device = second_difference(n, u, result)
  print '(a, f0.1, a, l1)', 'sum ', sum(result), ', on a device: ', on_device == 1
  if (any(nint(result) /= [(6 * i, i = 2, n - 1)])) error stop 'wrong results'
end program
