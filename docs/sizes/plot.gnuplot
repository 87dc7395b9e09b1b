# Draws ratios.tsv; see scripts/bench.
set terminal svg size 900,600 font "sans-serif,13" background "white"
set output "ratios.svg"
set logscale x 10
set xrange [90:2200]
set xtics (100, 200, 500, 1000, 2000)
set yrange [0:2.5]
set xlabel "n"
set grid ytics
set key bottom right horizontal
set border 3
set tics nomirror
set style data linespoints
set linetype 1 linecolor "#0072b2" linewidth 2 pointtype 7
set linetype 2 linecolor "#d55e00" linewidth 2 pointtype 5
set linetype 3 linecolor "#009e73" linewidth 2 pointtype 9
set linetype 4 linecolor "#cc79a7" linewidth 2 pointtype 13
set arrow from graph 0, first 1 to graph 1, first 1 nohead dashtype 2

set multiplot layout 2,2 title "ScaLAPACK's best time ÷ dla's, on 2 ranks"
do for [name in "lu cholesky qr gemm"] {
    set title name
    plot for [type in "s d c z"] sprintf("< awk '$1 == \"%s\" && $2 == \"%s\"' ratios.tsv", name, type) using 3:4 title type
}
unset multiplot
