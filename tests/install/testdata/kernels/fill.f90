program main
  use, intrinsic :: iso_c_binding, only: c_int, c_ptr
  implicit none

  interface
    type(c_ptr) function fill() bind(c, name="Fill")
      import :: c_ptr
    end function
    integer(c_int) function puts(text) bind(c)
      import :: c_int, c_ptr
      type(c_ptr), value :: text
    end function
  end interface

  if (puts(fill()) < 0) error stop
end program
