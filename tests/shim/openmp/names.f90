! Regions in a module and in the main program.
module solver
contains
  subroutine work(total)
    integer :: total
    !$omp atomic
    total = total + 1
  end subroutine

  subroutine step(total)
    integer :: total, i
    !$omp parallel do num_threads(2)
    do i = 1, 6
      call work(total)
    end do
  end subroutine
end module

program heat
  use solver
  use omp_lib
  integer :: total = 0
  integer(omp_lock_kind) :: lock
  integer(omp_nest_lock_kind) :: nested
  call step(total)
  call omp_init_lock(lock)
  call omp_init_nest_lock(nested)
  !$omp parallel num_threads(3)
  call omp_set_lock(lock)
  call work(total)
  call omp_unset_lock(lock)
  call omp_set_nest_lock(nested)
  call omp_set_nest_lock(nested)
  call omp_unset_nest_lock(nested)
  call omp_unset_nest_lock(nested)
  !$omp barrier
  !$omp end parallel
  print *, total
end program
