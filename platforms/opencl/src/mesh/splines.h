/* The mesh's window. splines.cl has its weights, and this its transform. */
#ifndef CLUSTERPAIR_MESH_SPLINES_H
#define CLUSTERPAIR_MESH_SPLINES_H

/* The factor that undoes spreading and gathering at one wave number, along an edge of `size` points. */
double cp_spline_deconvolution(int index, int size, double curvature);

#endif
