/* Harmonic bonds, harmonic angles and periodic torsions. They see no periodic box. */
#ifndef CLUSTERPAIR_BONDED_H
#define CLUSTERPAIR_BONDED_H

/* Two atoms: strength (r - ideal)^2 / 2. Three: the same in the angle at the second.
 * Four: strength (1 + cos(periodicity phi - ideal)). */
typedef struct {
    int atom_count, atoms[4];
    int group; /* from 0 to 31 */
    int periodicity;
    double strength, ideal;
} cp_bonded_term;

#endif
