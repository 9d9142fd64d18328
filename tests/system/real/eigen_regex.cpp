// Layers of tiny templates: Eigen solves and rotates, std::regex scans. Usage: eigen_regex ROUNDS
#include <cstdio>
#include <cstdlib>
#include <eigen3/Eigen/Geometry>
#include <eigen3/Eigen/LU>
#include <regex>
#include <string>

static double solve(long round)
{
    const int size = 96;
    Eigen::MatrixXd matrix(size, size);
    for (int column = 0; column < size; column++) {
        for (int row = 0; row < size; row++)
            matrix(row, column) = (row * 31 + column * 17 + round) % 23 + (row == column) * 400;
    }
    Eigen::MatrixXd square = matrix * matrix;
    Eigen::VectorXd right = Eigen::VectorXd::Constant(size, 1e5);
    return square.partialPivLu().solve(right).norm();
}

static double rotate(long round)
{
    Eigen::Vector3d point(1, 2, 3), sum = Eigen::Vector3d::Zero();
    Eigen::Matrix3d turn = Eigen::AngleAxisd(0.01 * round, point.normalized()).toRotationMatrix();
    for (int step = 0; step < 10000; step++) {
        point = (turn * point + point.cross(Eigen::Vector3d::UnitZ())).normalized();
        sum += point.cwiseAbs();
    }
    return sum.sum();
}

static std::string make_log()
{
    std::string log;
    for (int line = 0; line < 60; line++)
        log += "GET /item/" + std::to_string(line * 7919) + " from host" + std::to_string(line) +
               ".example took " + std::to_string(line * 13 % 97) + " ms\n";
    return log;
}

static long scan(const std::string &log, const std::regex &pattern)
{
    long total = 0;
    for (std::sregex_iterator match(log.begin(), log.end(), pattern), end; match != end; ++match)
        total += std::stol((*match)[2]);
    return total;
}

int main(int argc, char **argv) // NOLINT(bugprone-exception-escape)
{
    long rounds = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1;
    const std::regex pattern(R"((\w+)\.example took (\d+) ms)");
    const std::string log = make_log();
    double total = 0;
    for (long round = 0; round < rounds; round++)
        total += solve(round) + rotate(round) + scan(log, pattern);
    std::printf("%.6g\n", total);
    return 0;
}
