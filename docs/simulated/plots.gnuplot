# Draws runs.tsv, and fits a formula to it; see scripts/simulate.
set datafile separator "\t"
set datafile missing "-"
rows = "gemm cholesky lu qr"
titles = "gemm Cholesky LU QR"
best(table, row) = sprintf("< awk -F'\\t' '$1 == \"%s\" && $2 == \"%s\" && $4 == 4000' runs.tsv | sort -k3,3n -k5,5g | awk '!seen[$3]++'", table, row)

set terminal svg size 720,420 font "sans-serif,13" background "white"
set output "nodes.svg"
set title "Simulated, 100 Gbit/s, n = 4000: dla's lines, and ScaLAPACK's rings"
set xlabel "nodes"
set ylabel "seconds"
set logscale x 4
set logscale y 10
set xrange [0.8:320]
set grid ytics
set key below
set border 3
set tics nomirror
colors = "#0072b2 #d55e00 #009e73 #cc79a7"
plot for [i = 1:4] best("fast", word(rows, i)) using 3:5 with linespoints linecolor rgb word(colors, i) linewidth 2 pointtype 7 title word(titles, i), \
     for [i = 1:4] best("fast-peer", word(rows, i)) using 3:5 with points linecolor rgb word(colors, i) linewidth 2 pointtype 6 pointsize 1.3 notitle

# Arithmetic, traffic, and the chain of panels; in picoseconds, nanoseconds and microseconds.
seconds(p, n) = 1e-12 * abs(a) * n**3 / p + 1e-9 * abs(b) * n**2 / sqrt(p) + 1e-6 * abs(c) * n * log(p) / log(2)
unset logscale
set xrange [*:*]
set dummy p, n
set fit quiet nolog
do for [i = 1:3] {
    a = 10.0; b = 1.0; c = 1.0
    runs = sprintf("< awk -F'\\t' '$1 == \"fast\" && $2 == \"%s\" && $3 >= 4 && $4 >= 1000' runs.tsv", word(rows, i))
    fit seconds(p, n) runs using 3:4:5:5 zerrors via a, b, c
    print sprintf("| %s | %.1f | %.1f | %.2f | %.0f%% | %.2g; %.2g | %.2g; %.2g |", word(titles, i), abs(a), abs(b), abs(c), 100 * FIT_STDFIT, \
                  seconds(1024.0, 16000.0), seconds(1024.0, 64000.0), seconds(4096.0, 16000.0), seconds(4096.0, 128000.0))
}
