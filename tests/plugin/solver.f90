! A module procedure, an external one and a contained one are hot and tiny.
module kernels
  implicit none
  real(8), volatile :: total = 0
contains
  subroutine add(x)
    real(8) :: x
    total = total + x
  end subroutine

  subroutine add_all(n)
    integer :: n, i
    do i = 1, n
      call add(real(i, 8))
      call halve()
    end do
  end subroutine
end module

subroutine halve()
  use kernels, only: total
  total = total / 2
end subroutine

program solver
  use kernels
  implicit none
  integer :: i
  call add_all(200000)
  do i = 1, 200000
    call bump()
  end do
  print '(f10.1)', total
contains
  subroutine bump()
    total = total + 1
  end subroutine
end program
