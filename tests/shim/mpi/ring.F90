! For two ranks, through the interface that -D chooses. The test finds the calls' lines by name.
program ring
#if defined(F08)
  use mpi_f08
#elif defined(MODULE)
  use mpi
#endif
  implicit none
#if defined(F08)
  type(MPI_Request) :: request
  type(MPI_File) :: file
#else
#if !defined(MODULE)
  include 'mpif.h'
#endif
  integer :: request, file
#endif
  integer :: rank, other, error, i
  double precision :: sent(100), got(200)

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  other = 1 - rank
  sent = rank + 1
  do i = 1, 5
    call MPI_Isend(sent, 100, MPI_DOUBLE_PRECISION, other, 0, MPI_COMM_WORLD, request, error)
    call MPI_Recv(got, 200, MPI_DOUBLE_PRECISION, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  end do
  call MPI_Sendrecv(sent, 2, MPI_DOUBLE_PRECISION, other, 1, got, 9, MPI_DOUBLE_PRECISION, other, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  call MPI_Allreduce(MPI_IN_PLACE, got, 3, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
  if (got(3) /= 3 .or. error /= 0) error stop 'wrong sum'
  call MPI_File_open(MPI_COMM_WORLD, 'named.data', MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, file, error)
  call MPI_File_close(file, error)
  call MPI_Barrier(MPI_COMM_WORLD, error)
  call MPI_Finalize(error)
end program
