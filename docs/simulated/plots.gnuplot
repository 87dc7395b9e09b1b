# Draws runs.tsv; see scripts/simulate.
set terminal svg size 900,360 font "sans-serif,13" background "white"
set datafile separator "\t"
set datafile missing "-"
set ylabel "GFLOP/s per node"
set yrange [0:*]
set grid ytics
set key below
set border 3
set tics nomirror
set style data linespoints
set linetype 1 linecolor "#0072b2" linewidth 2 pointtype 7
set linetype 2 linecolor "#d55e00" linewidth 2 pointtype 5
set linetype 3 linecolor "#009e73" linewidth 2 pointtype 9

networks = "fast gigabit"
described(network) = network eq "fast" ? "100 Gbit/s" : "gigabit Ethernet"
lines(name, series) = sprintf("< awk -F'\\t' '$1 == \"%s\" && $2 ~ /%s/' runs.tsv", name, series)

names = "nodes shape block"
titles = "'500 × 500 entries per node' '16 nodes, n = 4000' '2 × 8 nodes, n = 4000'"
axes = "nodes 'process rows' 'block size'"
series = "'LU Cholesky gemm' 'LU Cholesky gemm' LU"
set logscale x 2
set offsets 0, 0, graph 0.1, 0
do for [i = 1:words(names)] {
    set output word(names, i) . ".svg"
    set multiplot layout 1,2 title "Simulated: " . word(titles, i)
    set xlabel word(axes, i)
    do for [network in networks] {
        set title described(network)
        plot for [s in word(series, i)] lines(word(names, i) . "-" . network, s) using 3:4 title s
    }
    unset multiplot
}

set terminal svg size 900,400 font "sans-serif,13" background "white"
set output "choices.svg"
unset logscale
unset key
unset ylabel
unset grid
set xlabel "GFLOP/s per node"
set xrange [0:*]
set yrange [9.6:-0.6]
set offsets 0, graph 0.15, 0, 0
set style fill solid noborder
colour(row) = row < 3 ? 1 : row < 6 ? 2 : row < 8 ? 1 : 3
set multiplot layout 1,2 title "Simulated: 16 nodes, n = 4000"
do for [network in networks] {
    set title described(network)
    plot lines("choices-" . network, ".") using ($4 / 2):0:($4 / 2):(0.35):(colour($0)):ytic(strcol(2) . ": " . strcol(3)) \
             with boxxyerror linecolor variable, \
         "" using 4:0:(sprintf("%.1f", $4)) with labels left offset 0.5,0
}
unset multiplot
